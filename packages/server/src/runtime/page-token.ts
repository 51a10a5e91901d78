// A page token is the position of the last item shown, so paging is unmoved by what is added meanwhile.
import { invalidParams } from "@a2a-es/core";
import type { ListPosition } from "../store/task-store.js";

export function writePageToken({ updatedAt, id }: ListPosition): string {
  return btoa(encodeURIComponent(JSON.stringify([updatedAt, id]))).replace(/=+$/, "");
}

export function readPageToken(token: string): ListPosition {
  try {
    const [updatedAt, id] = JSON.parse(decodeURIComponent(atob(token)));
    if (Number.isSafeInteger(updatedAt) && typeof id === "string") return { updatedAt, id };
  } catch {
    // Every way of not being our token gets the one error below.
  }
  throw invalidParams("pageToken", "expected the nextPageToken of an earlier page");
}
