const { NO_COLOR, TERM } = process.env;
const isColoured = process.stdout.isTTY === true && !NO_COLOR && TERM !== "dumb";

const painter = (on: number, off: number) => (text: string) =>
  isColoured ? `\u001b[${on}m${text}\u001b[${off}m` : text;

export const bold = painter(1, 22);
export const dim = painter(2, 22);
export const red = painter(31, 39);
export const green = painter(32, 39);
export const yellow = painter(33, 39);
