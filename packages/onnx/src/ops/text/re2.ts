// A module that names someone else's package is not precompiled, so this one does nothing else.

export { RE2JS } from 're2js';
