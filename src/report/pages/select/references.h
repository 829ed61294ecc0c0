/* The sources that the methods paragraph cites. */
#ifndef EW_REPORT_PAGES_SELECT_REFERENCES_H
#define EW_REPORT_PAGES_SELECT_REFERENCES_H

#include "report/page.h"

#define EW_CITE_CONCORDANCE "Harrell et al. 1982"
#define EW_CITE_COX "Cox 1972"
#define EW_CITE_CURVES "Kaplan and Meier 1958"
#define EW_CITE_DERIVATIVE "Savitzky and Golay 1964"
#define EW_CITE_EFFECTS "Cohen 1988"
#define EW_CITE_LASSO "Tibshirani 1996"
#define EW_CITE_NESTING "Ambroise and McLachlan 2002"
#define EW_CITE_NSGA "Deb et al. 2002"
#define EW_CITE_PLS "Wold et al. 2001"
#define EW_CITE_RESIDUALS "Therneau et al. 1990"
#define EW_CITE_SNV "Barnes et al. 1989"

/* Lists those that the open paragraph cites. */
void ew_page_references(ew_page *page);

#endif
