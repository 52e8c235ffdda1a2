/** Leaves for a blank page, and leaves no entry in the tab's history to go back to. */
export default function leave() {
  location.replace('about:blank');
}
