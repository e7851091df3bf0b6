/* Real MPI ranks on this machine. */
#include "program.h"

#include <string.h>

#define MPIRUN "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 120 mpirun --oversubscribe "
#define SWEEP "warpfit sweep banks --config t4 --set shmem.latency=20:22 "
#define TABLES "'" SOURCE_DIR "/results/v100/shmem.csv' '" SOURCE_DIR "/results/v100/icache.csv' --base v100"

static void require_mpi(void) {
    if (!file_exists(BINARY_DIR "/warpfit-mpi.so") || shell("command -v mpirun").status != 0)
        skip_all("there is no MPI");
}

TEST(ranks_write_the_files_of_one_process_and_speak_once) {
    require_mpi();
    outcome alone = MUST_RUN(SWEEP "-o alone.csv && warpfit fit " TABLES " -o alone");
    outcome shared = MUST_RUN(MPIRUN "-n 3 " SWEEP "-j 2 -o shared.csv && " MPIRUN "-n 2 warpfit fit " TABLES
                                     " -o shared");
    CHECK_CONTAINS(shared.err, "3 ranks share");
    CU_ASSERT_STRING_EQUAL(alone.out, shared.out);
    MUST_RUN("diff -r alone shared && cmp alone.csv shared.csv && cmp alone.svg shared.svg");
}

/* Each run waits for the other, so one rank cannot do both. */
TEST(a_programs_runs_and_their_failures_come_back_from_other_ranks) {
    require_mpi();
    outcome result =
        shell(MPIRUN "-n 2 warpfit sweep --config t4 --set l1d.latency=20,30 -j 1 -- sh -c '"
                     "touch in$OMPI_COMM_WORLD_RANK; until [ -e in0 ] && [ -e in1 ]; do sleep 0.1; done;"
                     "echo rank $OMPI_COMM_WORLD_RANK >&2; exit $OMPI_COMM_WORLD_RANK'");
    CHECK_EQUAL((uint64_t)result.status, 1);
    CHECK_CONTAINS(result.err, "the command failed:\nrank 1");
    CHECK_CONTAINS(result.out, "l1d.latency,kernel,cycles");
}

TEST(bad_input_ends_every_rank) {
    require_mpi();
    outcome refused = shell(MPIRUN "-n 2 warpfit fit absent.csv -o none");
    CHECK_EQUAL((uint64_t)refused.status, 2);
    CHECK_CONTAINS(refused.err, "absent.csv: No such file");
}

TEST(ranks_with_different_commands_each_do_their_own) {
    require_mpi();
    MUST_RUN(MPIRUN "-n 1 " SWEEP "-o first.csv : -n 1 " SWEEP "-o second.csv && cmp first.csv second.csv");
}
