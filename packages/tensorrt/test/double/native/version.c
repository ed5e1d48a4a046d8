// The file that a client loads. It has only the version, and the rest comes from its dependency.
int getInferLibVersion(void) { return VERSION; }
int getInferLibMajorVersion(void) { return VERSION / 10000; }
int getInferLibMinorVersion(void) { return VERSION / 100 % 100; }
int getInferLibPatchVersion(void) { return VERSION % 100; }
int getInferLibBuildVersion(void) { return 0; }
