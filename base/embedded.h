// A data file that the Makefile has compiled in. The data files of FOLDER become the records in FOLDER.inc.
#pragma once

typedef struct {
    const char *name; // the file's, without .yaml
    const char *text;
} Embedded;
