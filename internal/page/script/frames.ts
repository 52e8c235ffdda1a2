// A script cannot see a frame's BiDi context id, but BiDi gives it for any window that a call returns.

let windows: Window[] = [];

/** A placeholder that Go replaces with the frame's context id when it is a whole string in a command's result. */
export function frameIdOf(frame: HTMLIFrameElement | HTMLFrameElement): string {
  return frame.contentWindow ? `\0frame${windows.push(frame.contentWindow) - 1}` : '';
}

/** The windows that placeholders have named since the last result. */
export function takeWindows(): Window[] {
  const taken = windows;
  windows = [];
  return taken;
}
