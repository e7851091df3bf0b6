/* The order in which ptxas leaves a benchmark's instructions. These also need nvdisasm on the PATH. */
#include "bench.h"
#include "toolkit.h"

#include <stdlib.h>

static const unsigned architectures[] = {70, 75, 80, 86, 89, 90, 120};

static bool is_known(unsigned architecture) {
    if (shell("ptxas --version && nvdisasm --version").status != 0)
        skip_all("no ptxas and nvdisasm on the PATH");
    return shell("ptxas --help | grep -q \"'sm_%u'\"", architecture).status == 0;
}

static bool save_ptx(target *self, const char *ptx, const char *kernel, wf_error *error) {
    (void)self;
    put_file("benchmark.ptx", ptx);
    return wf_fail(error, WF_UNSUPPORTED, "%s was only saved", kernel);
}

/* Writes the opcodes of a point's machine code to the file `opcodes`, one a line. */
static void list_opcodes(const benchmark *owner, double x, const char *settings, unsigned architecture) {
    target where = {.scale = {.instruction_bytes = 16}, .load = save_ptx};
    bench_point point = point_of(owner, x, settings);
    REQUIRE(!benchmark_run(owner, &where, &point, &(double){0}, &(wf_error){0}));
    MUST_RUN("ptxas -arch=sm_%u benchmark.ptx -o benchmark.cubin && nvdisasm -c benchmark.cubin >listing && "
             "sed -nE 's,^ +/\\*[0-9a-f]+\\*/ +(@[^ ]+ )?([A-Z0-9]+).*,\\2,p' listing >opcodes",
             architecture);
}

/* Every size is tried on two architectures, and the worst on all. */
TEST(fmas_and_shifts_alternate_at_every_size_of_code) {
    static const unsigned sizes_kib[] = {96, 4, 16, 48, 64, 124, 128, 256, 512};
    for (size_t i = 0; i < WF_COUNT(architectures); i++) {
        size_t sizes = architectures[i] == 70 || architectures[i] == 86 ? WF_COUNT(sizes_kib) : 1;
        for (size_t k = 0; k < sizes && is_known(architectures[i]); k++) {
            list_opcodes(&icache_benchmark, (double)WF_KIB(sizes_kib[k]), "", architectures[i]);
            double runs = strtod(MUST_RUN("grep -xE 'FFMA|SHF' opcodes | uniq | wc -l").out, NULL);
            check_that(runs > 0.9 * (double)WF_KIB(sizes_kib[k]) / 16, __FILE__, __LINE__,
                       "%u KiB for sm_%u have %.0f runs", sizes_kib[k], architectures[i], runs);
        }
    }
}

/* The store of the result waits for the last step, so the clock cannot be read before that has ended. */
TEST(a_warp_reads_the_clock_after_it_has_stored_its_result) {
    const struct {
        const benchmark *owner;
        const char *settings;
    } loops[] = {{&units_benchmark, "unit=fp64"}, {&banks_benchmark, "space=shared"}, {&rows_benchmark, ""}};
    for (size_t i = 0; i < WF_COUNT(architectures); i++)
        for (size_t k = 0; k < WF_COUNT(loops) && is_known(architectures[i]); k++) {
            list_opcodes(loops[k].owner, 32, loops[k].settings, architectures[i]);
            CHECK_CONTAINS(MUST_RUN("grep -xE '[DF]FMA|STG|CS2U?R' opcodes | uniq | tail -4 | xargs").out,
                           "FMA STG CS2R STG");
        }
}
