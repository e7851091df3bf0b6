/* What `cmake --install` leaves, after it has been moved to a folder with a space in its name. */
#include "program.h"

#include <string.h>

#define HERE "\"$PWD/moved here\""
#define INSTALLED HERE "/bin/warpfit"

static void install(void) {
    if (!file_exists("moved here"))
        MUST_RUN("cmake --install '" BINARY_DIR "' --prefix \"$PWD/staged\" && mv staged " HERE);
}

TEST(it_fits_its_example_and_names_no_build_folder) {
    install();
    MUST_RUN(INSTALLED " fit " HERE "/share/warpfit/example/shmem.csv -o out && test -s out/shmem.svg");
    CHECK(shell("grep -rlF -e '" BINARY_DIR "' -e '" SOURCE_DIR "/sim' " HERE).status == 1);
}

TEST(run_loads_its_own_stand_ins_and_the_loader_finds_them_nowhere_else) {
    install();
    CHECK_CONTAINS(MUST_RUN(INSTALLED " run --config t4 -- sh -c 'cat /proc/$$/maps'").out,
                   "/warpfit/cudart/libcudart.so.13");
    CHECK(!strstr(MUST_RUN(INSTALLED " run --config t4 -- sh -c 'cat /proc/$$/maps'").out,
                  BINARY_DIR "/cudart"));
    CU_ASSERT_STRING_EQUAL(MUST_RUN("find " HERE " -name 'libcuda*' ! -path '*/warpfit/cudart/*'").out, "");
}

TEST(cmake_and_pkg_config_both_build_the_example_of_the_api) {
    install();
    put_file("CMakeLists.txt",
             "cmake_minimum_required(VERSION 3.18)\nproject(user C)\nfind_package(warpfit 0.1 REQUIRED)\n"
             "add_executable(by_cmake launch_ptx.c)\ntarget_link_libraries(by_cmake warpfit::sim)\n");
    CHECK_CONTAINS(MUST_RUN("cp " HERE
                            "/share/doc/warpfit/docs/examples/* . && cmake -B user -DCMAKE_PREFIX_PATH=" HERE
                            " && cmake --build user && user/by_cmake")
                       .out,
                   "31 squared is 961");
    CHECK_CONTAINS(MUST_RUN("ln -s " HERE
                            " plain && export PKG_CONFIG_PATH=$(echo $PWD/plain/lib*/pkgconfig) &&"
                            "cc launch_ptx.c $(pkg-config --cflags --libs warpfit) && ./a.out")
                       .out,
                   "31 squared is 961");
}

TEST(the_library_exports_only_wf_names) {
    install();
    MUST_RUN("nm --extern-only --defined-only --format=just-symbols " HERE "/lib*/libwarpfit_sim.a >names");
    MUST_RUN("grep -x wf_device_launch names");
    CU_ASSERT_STRING_EQUAL(shell("grep -v -e '^wf_' -e ':$' -e '^$' names").out, "");
}

/* The user's file defines every name that the library has for itself, such as cache_init. */
TEST(a_users_names_do_not_clash_with_the_librarys) {
    install();
    MUST_RUN("nm --extern-only --defined-only --format=just-symbols '" BINARY_DIR
             "/sim/libwarpfit_sim_internal.a' |"
             "sed -n '/^wf_/d; s/^[a-z][a-z0-9_]*$/int & = 1;/p' | sort -u >names.c && test -s names.c");
    CHECK_CONTAINS(MUST_RUN("cp " HERE "/share/doc/warpfit/docs/examples/square.ptx . && cc -I" HERE
                            "/include names.c " HERE "/share/doc/warpfit/docs/examples/launch_ptx.c " HERE
                            "/lib*/libwarpfit_sim.a -linih -lm -o named && ./named")
                       .out,
                   "31 squared is 961");
}

static const char *completions(const char *words, unsigned last) {
    return MUST_RUN(
               "bash -c '. \"$0\"; COMP_WORDS=(%s); COMP_CWORD=%u; _warpfit; echo \"${COMPREPLY[*]}\"' " HERE
               "/share/bash-completion/completions/warpfit",
               words, last)
        .out;
}

TEST(the_man_page_and_the_shell_know_commands_options_and_names) {
    install();
    CHECK_CONTAINS(file_text("moved here/share/man/man1/warpfit.1"), "\\fB\\-\\-max\\-error\\fR PERCENT");
    CU_ASSERT_STRING_EQUAL(completions("warpfit sw", 1), "sweep\n");
    CU_ASSERT_STRING_EQUAL(completions("warpfit bench lat", 2), "latency\n");
    CU_ASSERT_STRING_EQUAL(completions("warpfit run --func", 2), "--functional\n");
    CU_ASSERT_STRING_EQUAL(completions("warpfit run --config v", 3), "v100\n");
    CU_ASSERT_STRING_EQUAL(completions("warpfit run --power --func", 3), "--functional\n");
    CU_ASSERT_STRING_EQUAL(completions("warpfit fit --fix l1d.wa", 3), "l1d.ways\n");
}
