export { isEventStream, readEvents } from "./read.js";
export { type EventStreamOptions, eventStream } from "./write.js";
