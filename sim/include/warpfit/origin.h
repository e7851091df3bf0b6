/* Where a value of a config came from, and the comment of gpu.ini that says so. */
#ifndef WARPFIT_ORIGIN_H
#define WARPFIT_ORIGIN_H

#include <stdbool.h>

typedef enum {
    WF_ASSUMED,      /* the source is the reason, and may be empty */
    WF_STATED,       /* the source is "in FILE" or "with OPTION" */
    WF_CITED,        /* also stated, but by a comment, which is the source */
    WF_FITTED,       /* the source is the curve; the data bound the value, and the curve is matched */
    WF_ARCHITECTURE, /* the source is a document */
    WF_INHERITED,    /* the source is another card */
} wf_origin_kind;

/* What a fit has to add about a value. */
typedef enum {
    WF_NO_REMARK,
    WF_REMARK_KEPT,        /* the data allow the base's value, and much else */
    WF_REMARK_ROUGH,       /* they moved it, but allow a wide range */
    WF_REMARK_INSEPARABLE, /* they set only a combination of it and others */
    WF_REMARK_UNSEEN,      /* they say nothing about it */
} wf_origin_remark;

typedef struct {
    wf_origin_kind kind;
    char source[176];
    double low, high; /* of a fitted value: those that fit about as well */
    wf_origin_remark remark;
} wf_origin;

typedef struct {
    char text[288];
} wf_origin_text;

/* The reason of a value that no file gave. */
#define WF_DEFAULT_SOURCE "default"

wf_origin wf_origin_make(wf_origin_kind kind, const char *source_format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes any comment. One in none of our forms is the user's, and the value counts as stated. */
wf_origin wf_origin_parse(const char *comment);
wf_origin_text wf_origin_format(const wf_origin *self);

/* One word: stated, fitted, architecture, inherited or assumed. */
const char *wf_origin_name(wf_origin_kind kind);

/* False for a value that only stands in for the card's own. */
static inline bool wf_origin_is_of_card(wf_origin_kind kind) {
    return kind != WF_ASSUMED && kind != WF_INHERITED;
}

#endif
