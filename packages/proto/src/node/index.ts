export { codecs } from "../gen/codec/v1/codec.js";
export type { Codec, MethodCodec } from "./wire.js";
