// A script cannot see the ids that BiDi knows frames and nodes by, but BiDi gives them for whatever a call returns.
// These placeholders become such ids in Go, when one is a whole string in a command's result.

let handles: (Window | Node)[] = [];

const placeholder = (handle: Window | Node): string => `\0handle${handles.push(handle) - 1}`;

/** Stands for the frame's context id. */
export function frameIdOf(frame: HTMLIFrameElement | HTMLFrameElement): string {
  return frame.contentWindow ? placeholder(frame.contentWindow) : '';
}

/** Stands for the node's shared id. */
export const nodeIdOf: (node: Node) => string = placeholder;

/** What the placeholders have named since the last result. */
export function takeHandles(): (Window | Node)[] {
  const taken = handles;
  handles = [];
  return taken;
}
