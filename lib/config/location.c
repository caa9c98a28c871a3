#include "config/location.h"

#include "config/reject.h"

static settle_status
parse_base(struct location *location, const char *url, const char *what, struct arena *arena,
           struct buf *error)
{
    const char *problem = url_parse(str_of(url), arena, &location->base);

    if (arena->failed)
        return SETTLE_ERR_NOMEM;
    return problem ? REJECT(error, "%s %s", what, problem) : SETTLE_OK;
}

static settle_status
choose_api(struct location *location, const settle_model *given, struct buf *error)
{
    const struct url *base = given->url ? &location->base : NULL;
    const struct cloud *cloud = cloud_of(given->cloud);
    settle_dialect dialect = given->dialect;

    if (!cloud && given->cloud != SETTLE_CLOUD_AUTO)
        return REJECT(error, "the cloud of the model %s is not known", given->name);
    if (!cloud && base)
        cloud = endpoint_guess_cloud(base, dialect, str_of(given->name));
    if (dialect == SETTLE_DIALECT_AUTO)
        dialect = endpoint_guess_dialect(cloud, base, str_of(given->name));
    location->api = endpoint_of(cloud, dialect);
    if (location->api)
        return SETTLE_OK;
    if (cloud && settle_dialect_name(dialect))
        return REJECT(error, "for the dialect %s at %s, give a URL and name no cloud",
                      settle_dialect_name(dialect), cloud->title);
    return REJECT(error, "the dialect of the model %s is not known: name one, a URL or a cloud",
                  given->name);
}

/* To ignore one of these would send the conversation elsewhere than the caller meant. */
static settle_status
check_cloud_members(const struct endpoint *api, const settle_model *given, struct buf *error)
{
    if (given->region && !api->cloud)
        return REJECT(error, "the model %s has a region, but no cloud", given->name);
    if (given->project && !api->project_variables[0])
        return REJECT(error, "the model %s has a project, but is not at Vertex", given->name);
    if (given->aws_credentials && !(api->cloud && api->cloud->signing_service))
        return REJECT(error, "the model %s has AWS credentials, but is not at Bedrock",
                      given->name);
    return SETTLE_OK;
}

static settle_status
find_place(struct location *location, const settle_model *given, struct environment environment,
           struct arena *arena, struct buf *error)
{
    const struct endpoint *api = location->api;
    settle_str region = str_of(given->region), project = str_of(given->project);

    if (region.size == 0 && location->has_own_url)
        api->cloud->owns(location->base.host, &region);
    if (region.size == 0)
        region = str_of(environment_get(environment, api->region_variables));
    if (project.size == 0)
        project = str_of(environment_get(environment, api->project_variables));
    location->region = arena_copy(arena, str_trim(region));
    location->project = arena_copy(arena, str_trim(project));
    /* It becomes part of a host's name. */
    if (!str_is_made_of(location->region, "-"))
        return REJECT(error, "a region may have only letters, digits and -");
    return SETTLE_OK;
}

static settle_status
take_cloud_base(struct location *location, struct arena *arena, struct buf *error)
{
    const struct cloud *cloud = location->api->cloud;
    struct buf url = {0};
    settle_status status;

    cloud->write_base_url(&url, location->region);
    status = parse_base(location, arena_adopt(arena, &url).data, "the cloud's URL", arena, error);
    if (status == SETTLE_OK && location->region.size > 0 && !cloud_owns(cloud, location->base.host))
        return REJECT(error, "%s is not the name of a region of %s", location->region.data,
                      cloud->title);
    return status;
}

static settle_status
find_base(struct location *location, const settle_model *given, struct environment environment,
          struct arena *arena, struct buf *error)
{
    const struct endpoint *api = location->api;
    const char *inherited = given->url ? NULL : environment_get(environment, api->url_variables);
    settle_status status = SETTLE_OK;

    location->has_own_url = given->url || inherited;
    if (inherited)
        status = parse_base(location, inherited, environment_name(environment, api->url_variables),
                            arena, error);
    if (status == SETTLE_OK && api->cloud)
        status = find_place(location, given, environment, arena, error);
    if (status != SETTLE_OK || location->has_own_url)
        return status;
    return api->cloud ? take_cloud_base(location, arena, error)
                      : parse_base(location, api->base_url, "the provider's URL", arena, error);
}

settle_status
location_find(struct location *location, const settle_model *given, struct environment environment,
              struct arena *arena, struct buf *error)
{
    settle_status status = SETTLE_OK;
    struct buf url = {0};

    *location = (struct location){.region = STR(""), .project = STR("")};
    if (given->url)
        status = parse_base(location, given->url, "the URL", arena, error);
    if (status == SETTLE_OK)
        status = choose_api(location, given, error);
    if (status == SETTLE_OK)
        status = check_cloud_members(location->api, given, error);
    if (status == SETTLE_OK)
        status = find_base(location, given, environment, arena, error);
    if (status != SETTLE_OK)
        return status;
    route_write_url(&url, location->api->route, &location->base,
                    &(struct path_terms){location->base.path, str_of(given->name), location->region,
                                         location->project});
    location->url = arena_adopt(arena, &url);
    return arena->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

enum gap
location_find_gap(const struct location *location, bool is_signed)
{
    const struct endpoint *api = location->api;
    bool needs_project = api->project_variables[0] && route_needs_project(location->base.path);

    if (api->cloud && location->region.size == 0 &&
        (!location->has_own_url || needs_project || is_signed))
        return GAP_REGION;
    return needs_project && location->project.size == 0 ? GAP_PROJECT : GAP_NONE;
}
