#!/usr/bin/env node
import '@tensorport/cli/main';
