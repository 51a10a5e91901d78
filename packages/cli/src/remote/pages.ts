import { invalidResponse } from "@a2a-es/core/binding";

/** Each page of a list, from the one that `pageToken` names. */
export async function* pages<Page extends { nextPageToken?: string }>(
  getPage: (pageToken?: string) => Promise<Page>,
  pageToken?: string,
): AsyncIterable<Page> {
  const seen = new Set<string | undefined>();
  let token = pageToken;
  do {
    if (seen.has(token)) throw invalidResponse("its pages go round in a circle");
    seen.add(token);
    const page = await getPage(token);
    yield page;
    token = page.nextPageToken;
  } while (token);
}
