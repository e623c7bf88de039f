#include "reports/shared/methods.h"
#include "support/text.h"

const char *methods_of_api(const fc_check *check, const char *api) {
    FC_EACH (each, check->methods)
        if (text_equal(each->api, api))
            return each->method;
    return NULL;
}

fc_strings methods_apis_showing(const fc_check *check, const fc_finding *finding) {
    fc_strings apis = {0};
    if (!text_equal(finding->subject, check->subject))
        return apis;
    if (finding->call.api)
        text_list_add_once(&apis, finding->call.api);
    FC_EACH (api, finding->apis)
        text_list_add_once(&apis, *api);
    return apis;
}
