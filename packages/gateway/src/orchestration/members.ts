// The agents that an orchestration calls.
import { type Client, connect } from "@a2a-es/client";
import { type Agent, createServer, memoryStore } from "@a2a-es/server";

/** A client, an agent's URL, an agent of this process, or a function that finds one of them each time it is needed. */
export type Member = Reachable | (() => Reachable | Promise<Reachable>);
type Reachable = Client | string | URL | Agent;

/** By name; or a list, in which each takes its card's name if that is at hand. */
export type Members = Readonly<Record<string, Member>> | readonly Member[];

export interface NamedMember {
  name: string;
  connect(): Promise<Client>;
}

const LOCAL_TASKS = 10_000;
const localClients = new WeakMap<Agent, Promise<Client>>();

export function namedMembers(members: Members): NamedMember[] {
  const named = Array.isArray(members) ? members.map(withOwnName) : Object.entries(members);
  if (named.length === 0) throw new TypeError("There must be at least one agent");
  const taken = new Set<string>();
  return named.map(([name, member]) => {
    if (!Array.isArray(members) && /^\d+$/.test(name))
      throw new TypeError(`An agent cannot be named ${name}: JavaScript would move it to the front`);
    const find = async (): Promise<Client> => clientOf(typeof member === "function" ? await member() : member);
    return { name: unique(name, taken), connect: find };
  });
}

function withOwnName(member: Member, index: number): [string, Member] {
  if (typeof member !== "object" || member instanceof URL) return [`agent-${index + 1}`, member];
  return ["handler" in member ? member.profile.name : member.card.name, member];
}

/** Numbers a name that has been given already. */
export function unique(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}-${count}`;
  taken.add(free);
  return free;
}

function clientOf(member: Reachable): Client | Promise<Client> {
  if (typeof member === "string" || member instanceof URL) return connect(member);
  if (!("handler" in member)) return member;
  const client = localClients.get(member) ?? inProcess(member);
  localClients.set(member, client);
  return client;
}

/** On a runtime of its own and without a socket, so that it pauses, fails and is canceled as a remote one would be. */
function inProcess(agent: Agent): Promise<Client> {
  const server = createServer(agent, {
    store: memoryStore({ maxTasks: LOCAL_TASKS }),
    publicUrl: "http://local.invalid",
  });
  return connect(server.card, { fetch: (input, init) => server.fetch(new Request(input, init)) });
}
