// Lists from SortableJS: one on native drag and drop, one on pointer events.
import Sortable from 'sortablejs';

const list = (name, items) =>
  `<ul role="listbox" aria-label="${name}" style="width: 240px">${items
    .map((item) => `<li role="option" data-id="${item}" style="padding: 12px; border: 1px solid">${item}</li>`)
    .join('')}</ul>`;

document.querySelector('#app').innerHTML =
  list('Chores', ['Sweep', 'Dust', 'Mop']) + list('Songs', ['Intro', 'Ballad', 'Finale']);

const [chores, songs] = [...document.querySelectorAll('ul')].map(
  (element, i) => new Sortable(element, { animation: 100, forceFallback: i === 1 }),
);

Object.defineProperty(window, 'state', { get: () => ({ chores: chores.toArray(), songs: songs.toArray() }) });
