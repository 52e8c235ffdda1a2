// The entry point of the watch, the only code of ours in the page's own realm. It tells the
// work that an action started from the work that was going on anyway, and changes no behaviour.
import { ANSWER, ASK, type Answers, type Question } from './channel.ts';
import { keyListeners, observing, takeOpened, watchListeners } from './watch/listeners.ts';
import { watchMessages } from './watch/messages.ts';
import { listen, tell, wrap } from './watch/natives.ts';
import { watchRequests } from './watch/requests.ts';
import { restless, watchTimers } from './watch/timers.ts';
import { begin, busy, requested, unanswered } from './watch/work.ts';

const answers: { [Q in Question]: (event: Event) => Answers[Q] } = {
  begin: () => (begin(), takeOpened(), ''),
  busy: () => (busy() ? 'yes' : 'no'),
  restless: () => (restless() ? 'yes' : 'no'),
  observing: () => (observing() ? 'yes' : 'no'),
  requested,
  unanswered,
  opened: takeOpened,
  keys: keyListeners,
};

function answer(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
  tell(ANSWER, answers[(event as CustomEvent<Question>).detail](event));
}

const alreadyWatched = !tell(ASK, 'busy');
if (!alreadyWatched) {
  const listenForQuestions = (): void => listen(window, ASK, answer, { capture: true });
  listenForQuestions();
  // A document that is written anew has lost its listeners.
  wrap(Document.prototype, ['close'], (proceed) => (listenForQuestions(), proceed()));
  watchTimers();
  watchRequests();
  watchMessages();
  watchListeners();
}
