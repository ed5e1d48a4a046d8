// A module that names someone else's package is not precompiled, so this one does nothing else.

export { default as murmur } from 'murmurhash';
