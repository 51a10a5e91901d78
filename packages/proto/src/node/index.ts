export { codecs } from "../gen/codec/v1/codec.js";
export { type Codec, type MethodCodec, STRUCT_CODEC } from "./wire.js";
