import { Command } from "commander";

export const conformance = new Command("conformance").description("test an A2A server");
