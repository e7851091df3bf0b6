/* The names that sim/api still uses. This file goes when sim/api includes warpfit/observation.h. */
#include "warpfit/observation.h"

#define recording wf_observation
#define recorder wf_observation_writer
#define recorder_open wf_observation_writer_open
#define recorder_observer wf_observation_writer_observer
#define recorder_flush wf_observation_writer_flush
#define recorder_close wf_observation_writer_close
