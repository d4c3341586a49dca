// SPDX-License-Identifier: 0BSD
//
// The kernel places each mapping just below the last. If their sizes are odd, many windows lie
// across two or more of them. Such a seam is touched before it is whole, so no fault makes it huge.
// It is collapsed one turn later, if the faults since then show that the program fills its pieces.
//
// Threads may mix up these variables. That costs at most a collapse too many or too few.

#include "seams.h"

#include "advice.h"
#include "ledger.h"
#include "machine.h"

static struct {
  uint64_t lowest;         // the start of the last piece
  uint64_t seam;           // the window that was last made whole, or 0
  uint64_t faults;         // at that time
  uint64_t bytes_in_seams; // of the pieces since then
} run_of_pieces;

static void collapse_last_seam(uint64_t next_seam) {
  uint64_t faults = usage_so_far().faults;
  uint64_t touched = (faults - EXCHANGE(run_of_pieces.faults, faults)) * process.base_page;
  uint64_t offered = EXCHANGE(run_of_pieces.bytes_in_seams, 0);
  struct range seam = range_at(EXCHANGE(run_of_pieces.seam, next_seam), process.window);
  if (seam.start && touched >= offered / 2 && !bytes_recorded(seam, REFUSED) && grant(seam))
    collapse_windows(seam);
}

void mend_seams(struct range piece) {
  uint64_t seam = align_down(piece.end, process.window);
  // If the last piece had been freed, this one would have taken its place.
  if (EXCHANGE(run_of_pieces.lowest, piece.start) != piece.end)
    STORE(run_of_pieces.seam, 0);
  else if (seam >= piece.start && seam != piece.end && process_is_large())
    collapse_last_seam(seam);
  ADD(run_of_pieces.bytes_in_seams, range_size(piece) - range_size(whole_windows(piece)));
}
