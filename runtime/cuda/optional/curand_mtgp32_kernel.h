// clang includes this header of cuRAND in every file, but an installation without cuRAND lacks it.
