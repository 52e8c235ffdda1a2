// Rich-text editors from Tiptap and Quill, each of which keeps a model of its own.
import { Editor } from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';
import Quill from 'quill';
import 'quill/dist/quill.snow.css';

document.querySelector('#app').innerHTML = '<div id="story"></div><div id="reply"><p>Old reply</p></div>';

const story = new Editor({
  element: document.querySelector('#story'),
  extensions: [StarterKit],
  content: '<p>Old <b>story</b></p><p>in two parts</p>',
  editorProps: { attributes: { role: 'textbox', 'aria-label': 'Story' } },
});
const reply = new Quill('#reply', { theme: 'snow' });
reply.root.ariaLabel = 'Reply';

Object.defineProperty(window, 'state', {
  get: () => ({ story: story.getText({ blockSeparator: '\n' }), reply: reply.getContents().ops }),
});
