// Four small agents. Each adds what it knows to the JSON that it is sent. A real one would ask a model.
import type { Message } from "@a2a-es/core";
import { agent, data, inputRequired, textOf } from "@a2a-es/server";

export interface Application {
  name: string;
  years: number;
  skills: string[];
  score?: number;
  salary?: number;
}

const WANTED = ["typescript", "grpc", "postgresql"];

function applicationIn({ parts }: Message): Application {
  return Object.assign({}, ...parts.map((part) => part.data));
}

const reader = agent(
  { name: "Reader", description: "Reads a résumé", skills: [{ id: "read-resume", tags: ["hiring"] }] },
  ({ text }) => {
    const field = (label: string): string => new RegExp(`^${label}: (.*)$`, "m").exec(text)?.[1] ?? "";
    return data({ name: field("Name"), years: Number(field("Years")), skills: field("Skills").split(", ") });
  },
);

const screener = agent(
  { name: "Screener", description: "Scores skills against the job", skills: [{ id: "score", tags: ["hiring"] }] },
  ({ message }) => {
    const application = applicationIn(message);
    const matched = application.skills.filter((skill) => WANTED.includes(skill.toLowerCase()));
    return data({ ...application, score: Math.round((100 * matched.length) / WANTED.length) });
  },
);

const payroll = agent(
  { name: "Payroll", description: "Proposes a salary", skills: [{ id: "propose-salary", tags: ["hiring"] }] },
  ({ message }) => data({ salary: 60_000 + 4000 * applicationIn(message).years }),
);

const scheduler = agent(
  { name: "Scheduler", description: "Books an interview", skills: [{ id: "book-interview", tags: ["hiring"] }] },
  async function* ({ message, receive }) {
    const { name, score = 0, salary } = applicationIn(message);
    if (score < 50) return `${name} scores ${score}%, so there is no interview.`;
    yield inputRequired(`${name} scores ${score}%. Which day suits you for an interview?`);
    return `Interview with ${name} on ${textOf(await receive())}, with a budget of ${salary}.`;
  },
);

export const specialists = [reader, screener, payroll, scheduler];
