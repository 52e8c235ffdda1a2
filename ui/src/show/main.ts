import '../style/shared.css';
import './show.css';
import { mount } from 'svelte';
import Show from './Show.svelte';

mount(Show, { target: document.body });
