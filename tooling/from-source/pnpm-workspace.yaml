# pnpm installs a git package before it prepares it. This file keeps that from reaching the whole workspace.
packages: []
