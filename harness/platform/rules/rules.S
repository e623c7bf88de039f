/* The libraries behind the kinds `rule` and `legal-rule`: a frame for each thing that an unwind table
 * can say, in which the backtrace comes out wrong unless that one thing is read rightly.
 *
 * IS_REAL chooses the rules that the architecture's survey.txt has, or the others. They are kept
 * apart because some unwinders read all of a library's table at once, and give up on it at a rule
 * that they lack. */
#include "frames.inc"
#include "surveyed.inc"

COMMON
BUILD ordinary, ORDINARY
#ifndef NO_INDEX
#include "registers.inc"
#include "instructions.inc"
#include "operators.inc"
#include "own.inc"
#include "entries.inc"
#endif
END_TABLES
