#include "io/schedule/sacct/columns.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "io/schedule/sacct/values.h"

static const char *const NAMES[] = {
    [EW_SACCT_ID] = "JobID JobIDRaw",
    [EW_SACCT_MOMENT] = "Submit Eligible Start End",
    [EW_SACCT_DURATION] = "Elapsed ElapsedRaw",
    [EW_SACCT_AMOUNT] =
        "NNodes AllocNodes NCPUS AllocCPUS ReqCPUS ConsumedEnergy ConsumedEnergyRaw",
    [EW_SACCT_TRES] = "AllocTRES ReqTRES",
    [EW_SACCT_LIST] = "AllocGRES ReqGRES NodeList Partition Flags",
    [EW_SACCT_FREE] = ("JobName SubmitLine Comment AdminComment SystemComment Constraints WorkDir "
                       "Extra StdIn StdOut StdErr Container WCKey Licenses")};

ew_sacct_type ew_sacct_type_of(ew_text name) {
    char copy[32] = "";
    if (name.length == 0)
        return EW_SACCT_NOTHING;
    memcpy(copy, name.start, name.length < sizeof copy ? name.length : 0);
    for (size_t type = 0; type < EW_COUNT(NAMES); type++)
        for (const char *at = NAMES[type]; at && *at; at += strspn(at, " ")) {
            ew_text known = {at, strcspn(at, " ")};
            if (ew_text_is_like(known, copy))
                return (ew_sacct_type)type;
            at += known.length;
        }
    return EW_SACCT_WORD;
}

/* Such as 12, 12.batch, 12_3, 12+0 or 12_[1-9%2]. An export may have masked the digits. */
static bool is_id(ew_text cell) {
    for (size_t i = 0; i < cell.length; i++)
        if (!ew_is_digit(cell.start[i]) && !ew_is_letter(cell.start[i]) &&
            !strchr(memchr(cell.start, '[', i) ? "._+-[]%:," : "._+-[]%:", cell.start[i]))
            return false;
    return cell.length > 0;
}

bool ew_sacct_fits(ew_sacct_type type, ew_text cell) {
    switch (type) {
    case EW_SACCT_NOTHING:
        return cell.length == 0;
    case EW_SACCT_ID:
        return is_id(cell);
    case EW_SACCT_MOMENT:
        return !isnan(ew_sacct_moment(cell)) || ew_sacct_is_unset(cell);
    case EW_SACCT_DURATION:
        return !isnan(ew_sacct_duration(cell)) || ew_sacct_is_unset(cell);
    case EW_SACCT_AMOUNT:
        return !isnan(ew_sacct_amount(cell, 1)) || ew_sacct_is_unset(cell);
    case EW_SACCT_TRES:
        return ew_sacct_is_resource_list(cell);
    default:
        return true;
    }
}

const char *ew_sacct_expectation(ew_sacct_type type) {
    return type == EW_SACCT_ID ? "a job's id"
           : type == EW_SACCT_MOMENT
               ? "like 2024-01-31T23:59:00; run sacct with SLURM_TIME_FORMAT=standard"
           : type == EW_SACCT_DURATION ? "like 1-02:03:04"
           : type == EW_SACCT_AMOUNT   ? "a count"
           : type == EW_SACCT_TRES     ? "like cpu=8,gres/gpu=2"
                                       : "empty";
}
