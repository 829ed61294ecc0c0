#include "report/pages/select/references.h"

#include "base/array.h"

static const char *const SOURCES[][2] = {
    {EW_CITE_NESTING, "Ambroise C, McLachlan GJ (2002). Selection bias in gene extraction on the "
                      "basis of microarray gene-expression data. PNAS 99, 6562\u20136566."},
    {EW_CITE_SNV, "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate transformation "
                  "and de-trending of near-infrared diffuse reflectance spectra. Applied "
                  "Spectroscopy 43, 772\u2013777."},
    {EW_CITE_EFFECTS, "Cohen J (1988). Statistical Power Analysis for the Behavioral Sciences, 2nd "
                      "edition. Lawrence Erlbaum."},
    {EW_CITE_COX, "Cox DR (1972). Regression models and life-tables. Journal of the Royal "
                  "Statistical Society B 34, 187\u2013220."},
    {EW_CITE_NSGA,
     "Deb K, Pratap A, Agarwal S, Meyarivan T (2002). A fast and elitist multiobjective genetic "
     "algorithm: NSGA-II. IEEE Transactions on Evolutionary Computation 6, 182\u2013197."},
    {EW_CITE_CONCORDANCE, "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating "
                          "the yield of medical tests. JAMA 247, 2543\u20132546."},
    {EW_CITE_CURVES,
     "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. Journal of "
     "the American Statistical Association 53, 457\u2013481."},
    {EW_CITE_DERIVATIVE,
     "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by simplified least "
     "squares procedures. Analytical Chemistry 36, 1627\u20131639."},
    {EW_CITE_RESIDUALS, "Therneau TM, Grambsch PM, Fleming TR (1990). Martingale-based residuals "
                        "for survival models. Biometrika 77, 147\u2013160."},
    {EW_CITE_LASSO, "Tibshirani R (1996). Regression shrinkage and selection via the lasso. "
                    "Journal of the Royal Statistical Society B 58, 267\u2013288."},
    {EW_CITE_PLS,
     "Wold S, Sj\u00F6str\u00F6m M, Eriksson L (2001). PLS-regression: a basic tool of "
     "chemometrics. Chemometrics and Intelligent Laboratory Systems 58, 109\u2013130."}};

void ew_page_references(ew_page *page) {
    bool cited[EW_COUNT(SOURCES)];
    for (size_t i = 0; i < EW_COUNT(SOURCES); i++)
        cited[i] = ew_page_has_said(page, SOURCES[i][0]);
    for (size_t i = 0; i < EW_COUNT(SOURCES); i++)
        if (cited[i])
            ew_page_note(page, "%s", SOURCES[i][1]);
}
