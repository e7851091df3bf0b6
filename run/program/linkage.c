#include "run/program/linkage.h"

#include "run/program/process.h"
#include "warpfit/elf_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned cuda_majors[] = {13, 12};

/* Empty for a file that cannot be read. */
static wf_bytes map_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (wf_bytes){0};
    struct stat status;
    void *start = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    return start == MAP_FAILED ? (wf_bytes){0} : (wf_bytes){start, (size_t)status.st_size};
}

static void unmap_file(wf_bytes file) {
    if (file.start)
        munmap((void *)file.start, file.count);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The first library that the file needs whose name has that prefix, or NULL. */
static const char *needed_library(wf_bytes file, const char *prefix) {
    wf_elf_section dynamic;
    Elf64_Dyn entry;
    if (!wf_elf_find_section(file, ".dynamic", "", &dynamic))
        return NULL;
    for (size_t i = 0; wf_bytes_read(dynamic.contents, i * sizeof entry, &entry, sizeof entry); i++)
        if (entry.d_tag == DT_NEEDED && starts_with(wf_elf_string(dynamic.linked, entry.d_un.d_val), prefix))
            return wf_elf_string(dynamic.linked, entry.d_un.d_val);
    return NULL;
}

static bool has_symbol(const wf_elf_section *symbols, const char *wanted) {
    wf_elf_symbol symbol;
    for (size_t i = 0; wf_elf_symbol_at(symbols, i, &symbol); i++)
        if (strcmp(symbol.name, wanted) == 0)
            return true;
    return false;
}

static wf_short_text stand_in_name(unsigned major) {
    wf_short_text name;
    snprintf(name.text, sizeof name.text, "libcudart.so.%u", major);
    return name;
}

static bool is_of_the_api(const char *name) {
    name += strspn(name, "_");
    return starts_with(name, "cuda") && isupper((unsigned char)name[strlen("cuda")]);
}

/* If a program calls a function that the stand-in lacks, the loader ends it with only a terse line. */
static void warn_of_unknown_calls(const linkage *self, const wf_elf_section *imports) {
    path_text path;
    snprintf(path.text, sizeof path.text, "%.4000s/%.32s", self->folder.text,
             stand_in_name(self->major).text);
    wf_bytes stand_in = map_file(path.text);
    wf_elf_section exports;
    wf_elf_symbol symbol;
    bool has_exports = wf_elf_find_section(stand_in, ".dynsym", "", &exports);
    for (size_t i = 0; has_exports && wf_elf_symbol_at(imports, i, &symbol); i++)
        if (symbol.section == SHN_UNDEF && is_of_the_api(symbol.name) && !has_symbol(&exports, symbol.name))
            fprintf(stderr,
                    "warpfit: warning: %s is not supported, and the program will end if it calls it\n",
                    symbol.name);
    unmap_file(stand_in);
}

static bool inspect(linkage *self, wf_bytes file, const char *program, wf_error *error) {
    static const char *const need_a_driver[] = {"libcublas",   "libcudnn",    "libcufft", "libcurand",
                                                "libcusolver", "libcusparse", "libnccl",  "libnpp"};
    const char *runtime = needed_library(file, "libcudart.so.");
    wf_elf_section symbols = {0}, fat_binaries;
    bool is_dynamic = wf_elf_find_section(file, ".dynsym", "", &symbols);
    if (!runtime && needed_library(file, "libOpenCL"))
        return wf_fail(error, WF_BAD_INPUT, "%s is an OpenCL program; only CUDA is supported", program);
    if (!runtime && wf_elf_find_section(file, ".nv_fatbin", "", &fat_binaries) &&
        !(is_dynamic && has_symbol(&symbols, "__cudaRegisterFatBinary")))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s has the CUDA runtime linked statically; add --cudart=shared to the nvcc command "
                       "that links it",
                       program);
    for (size_t i = 0; i < WF_COUNT(need_a_driver); i++)
        if (needed_library(file, need_a_driver[i]))
            fprintf(stderr, "warpfit: warning: calls to %s do not reach the simulator; only libcudart's do\n",
                    needed_library(file, need_a_driver[i]));
    self->needs_driver = needed_library(file, "libcuda.so");
    if (self->needs_driver)
        fputs("warpfit: warning: of libcuda, only the calls that `warpfit measure` makes are supported\n",
              stderr);
    if (!runtime)
        return true;
    self->major = (unsigned)strtoul(runtime + strlen("libcudart.so."), NULL, 10);
    if (self->major != cuda_majors[0] && self->major != cuda_majors[1])
        return wf_fail(error, WF_BAD_INPUT, "%s needs %s; build it with CUDA 12 or 13", program, runtime);
    if (is_dynamic)
        warn_of_unknown_calls(self, &symbols);
    return true;
}

bool linkage_read(linkage *self, const char *program, wf_error *error) {
    *self = (linkage){0};
    path_text warpfit_folder;
    if (!find_warpfit_folder(&warpfit_folder, error))
        return false;
    snprintf(self->folder.text, sizeof self->folder.text, "%.4000s/cudart", warpfit_folder.text);
    wf_bytes file = map_file(program);
    bool ok = inspect(self, file, program, error);
    unmap_file(file);
    return ok;
}

/* For a variable that holds a list between colons. */
static bool add_to_variable(const char *name, const char *item, wf_error *error) {
    const char *others = getenv(name);
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", others ? others : "", others ? ":" : "", item) < 0)
        return wf_fail_memory(error);
    bool ok = setenv(name, list, 1) == 0;
    free(list);
    return ok || wf_fail_memory(error);
}

/* A preloaded library answers for its soname before any RPATH is searched. */
static bool preload(const linkage *self, const char *folder, const char *name, wf_error *error) {
    path_text library;
    snprintf(library.text, sizeof library.text, "%.4000s/%s", folder, name);
    if (access(library.text, R_OK) != 0)
        return wf_fail(error, WF_SYSTEM, "%s/%s is missing; keep that folder beside the warpfit program",
                       self->folder.text, name);
    return add_to_variable("LD_PRELOAD", library.text, error);
}

bool linkage_preload(const linkage *self, wf_error *error) {
    path_text folder = self->folder;
    /* LD_PRELOAD cannot hold a path with these characters, so the folder is named by a descriptor, which
     * stays open for the child. */
    if (strpbrk(folder.text, " :$"))
        folder = path_of_descriptor(open(self->folder.text, O_RDONLY | O_CLOEXEC));
    for (size_t i = 0; i < WF_COUNT(cuda_majors); i++)
        if ((!self->major || self->major == cuda_majors[i]) &&
            !preload(self, folder.text, stand_in_name(cuda_majors[i]).text, error))
            return false;
    /* AddressSanitizer will not start behind another library, which might replace malloc. Ours do not. */
    return ((self->major && !self->needs_driver) || preload(self, folder.text, "libcuda.so.1", error)) &&
           add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", error);
}
