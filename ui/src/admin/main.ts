import '../style/shared.css';
import '../style/top.css';
import { mount } from 'svelte';
import App from './App.svelte';

mount(App, { target: document.body });
