// The entry point of a script for Chrome alone. A popup keeps its first, empty document's window when it
// loads a page of the opener's origin, and ChromeDriver then waits for a new window for ever, answering
// no script and no input. A document that has been written to does not hand its window on.
if (window.opener && window === window.top && location.href === 'about:blank') {
  document.open();
  document.close();
}
