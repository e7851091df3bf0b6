#include "calibrate/tables/measurements.h"
#include "program.h"

static wf_error last_error;

static bool read_text(measurements *data, const char *text) {
    put_file("t.csv", text);
    return measurements_read(data, (char *[]){"t.csv"}, 1, &last_error);
}

static const char *refusal_of(const char *text) {
    measurements data;
    CHECK(!read_text(&data, text));
    CHECK_EQUAL(last_error.status, WF_BAD_INPUT);
    measurements_release(&data);
    return last_error.message;
}

TEST(a_table_reads_the_same_however_it_was_saved) {
    static const char *const forms[] = {
        "# stride_bytes: 64\nfootprint_bytes,cycles_per_load\n2048,27.5\n1048576,212\n",
        "\xEF\xBB\xBF# stride_bytes: 64\r\nfootprint_bytes,cycles_per_load\r\n2048,27.5\r\n1048576,212",
        "# stride_bytes: 64\rfootprint_bytes,cycles_per_load\r2048,27.5\r1048576,212\r",
        "# stride_bytes: 64;\nfootprint_bytes;cycles_per_load\n2048;27,5\n1048576;212\n",
        "# stride_bytes: 64\t\nfootprint_bytes\tcycles_per_load\n2048\t27,5\n1.048.576\t212\n",
        "\"# stride_bytes: "
        "64\",\"\"\n\"footprint_bytes\",\"cycles_per_load\"\n\"2,048\",\"27.5\"\n\"1,048,576\",\"212\"\n",
        "My card, measured on Monday\n,,\n# Stride Bytes: 64\n\n,Cycles Per Load , FOOTPRINT "
        "(KiB)\n,212,1024\n,,\n, 27.5 ,2\n\n",
        "footprint_mib,note,stride_bytes,cycles_per_load\n0.001953125,\"a "
        "\"\"b\"\"\nc\",64,27.5\n1,,64,212\n",
        "clock: 1372 1372\n# a 5\" note\n# stride_bytes: 64\n# core_clock_mhz: "
        "2000\nfootprint_bytes,ns_per_load\n2048,13.75\n1048576,106\n",
        "# stride_bytes: "
        "64\nfootprint_bytes,cycles_per_load\n2048,27\n1048576,212\nfootprint_bytes,cycles_per_load\n2048,"
        "28\n",
    };
    for (size_t i = 0; i < WF_COUNT(forms); i++) {
        measurements data;
        REQUIRE_OK(read_text(&data, forms[i]), last_error);
        measurements_use_cycles(&data, 1000);
        REQUIRE(data.curves.count == 1 && data.curves.items[0].samples.count == 2);
        const sample *got = data.curves.items[0].samples.items;
        check_that(sample_x(got) == 2048 && got->measured == 27.5 && sample_x(got + 1) == 1048576 &&
                       got[1].measured == 212 && got->point.values[LATENCY_STRIDE] == 64,
                   __FILE__, __LINE__, "form %zu is misread", i);
        measurements_release(&data);
    }
}

#define HEADER "footprint_bytes,cycles_per_load\n"

TEST(bad_input_gets_file_line_and_cause) {
    CHECK_CONTAINS(refusal_of(HEADER "2048,28\n\n4096,2O6\n"),
                   "t.csv:4: cycles_per_load is \"2O6\", which is not a number");
    CHECK_CONTAINS(refusal_of(HEADER "2048,\n"), "t.csv:2: cycles_per_load has no value");
    CHECK_CONTAINS(refusal_of(HEADER "2048,nan\n"), "not a number");
    CHECK_CONTAINS(refusal_of(HEADER "2048,-3\n"), "outside");
    CHECK_CONTAINS(refusal_of(HEADER "#2048,28\n#DIV/0!,28\n"), "t.csv:3: footprint_bytes is \"#DIV/0!\"");
    CHECK_CONTAINS(refusal_of(HEADER "2048,27,9\n"), "t.csv:2: 3 cells, but the header has 2");
    CHECK_CONTAINS(refusal_of(HEADER "2048,\"28\n4096,28\n"), "t.csv:2: a quote opens here");
    CHECK_CONTAINS(refusal_of(HEADER "64,28\n"),
                   "footprint_bytes is 64, which is not 1 to 2^31 times stride_bytes, 128");
    CHECK_CONTAINS(refusal_of(HEADER "1e15,28\n"), "outside 8 to");
    CHECK_CONTAINS(refusal_of("footprint_kib\tcycles_per_load\n1,024\t28\n"),
                   "could be a decimal mark or group thousands");
    CHECK_CONTAINS(refusal_of("# patern: random\n" HEADER "2048,28\n"),
                   "t.csv:1: unknown name \"patern\"; did you mean \"pattern\"?");
    CHECK_CONTAINS(refusal_of("# pattern: zigzag\n" HEADER "2048,28\n"), "not one of random|sequential");
    CHECK_CONTAINS(refusal_of("footprint_bytes,footprint_kib,cycles_per_load\n2048,2,28\n"),
                   "give the same thing");
    CHECK_CONTAINS(refusal_of("footprint_bytes,cycles\n2048,28\n"),
                   "t.csv:1: a table of latency needs the column cycles_per_load");
    CHECK_CONTAINS(refusal_of("property,value\nsm_count,eighty\n"), "t.csv:2: sm_count");
}

TEST(an_empty_table_or_a_header_alone_is_refused) {
    CHECK_CONTAINS(refusal_of(""), "t.csv:1: the file is empty");
    CHECK_CONTAINS(refusal_of(HEADER), "t.csv:1: there is a header, but no rows");
    CHECK_CONTAINS(refusal_of("2048,28\n"), "no header");
}

TEST(rows_with_other_settings_are_another_curve) {
    measurements data;
    REQUIRE_OK(
        read_text(&data,
                  "footprint_bytes,cache,loads,cycles_per_load\n2048,cg,5,200\n2048,ca,5,28\n4096,ca,9,28\n"),
        last_error);
    REQUIRE(data.curves.count == 2);
    CHECK_EQUAL(data.curves.items[0].samples.count, 2);
    CU_ASSERT_STRING_EQUAL(data.curves.items[1].name, "latency-2");
    measurements_release(&data);
}

TEST(a_noisy_point_weighs_less) {
    measurements data;
    REQUIRE_OK(
        read_text(&data, "footprint_bytes,cycles_per_load,stddev\n2048,100,1\n4096,100,1\n8192,100,19\n"),
        last_error);
    CHECK_WITHIN_PERCENT(data.curves.items[0].samples.items[0].weight, 1, 0.01);
    CHECK_WITHIN_PERCENT(data.curves.items[0].samples.items[2].weight, 0.1, 0.01);
    measurements_release(&data);
}

TEST(text_is_never_a_formula) {
    char cells[64] = "";
    FILE *out = fmemopen(cells, sizeof cells, "w");
    REQUIRE(out);
    sheet_write_text(out, "=1+1");
    sheet_write_text(out, "@a,\"b\"");
    fclose(out);
    CU_ASSERT_STRING_EQUAL(cells, "'=1+1\"'@a,\"\"b\"\"\"");
}
