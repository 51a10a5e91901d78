#!/usr/bin/env node
// npm does not link the commands of bundled packages, so an install from git gets the command from here.
import "../../node_modules/@a2a-es/cli/bin/a2a-es.js";
