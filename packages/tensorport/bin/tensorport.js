#!/usr/bin/env node
import '@tensorport/cli/bin/tensorport.js';
