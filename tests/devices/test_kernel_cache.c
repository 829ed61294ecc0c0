#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/backends/kernel_cache.h"
#include "tests/devices/support.h"

static const ew_kernel_key KEY = {"source", "options", "driver", "device"};
static unsigned char code[] = {1, 0, 2, 3};

static void store(const ew_kernel_key *key) {
    ew_kernel_cache_store(key, &(ew_binary){code, sizeof code});
}

static bool is_cached(const ew_kernel_key *key) {
    ew_binary binary;
    if (!ew_kernel_cache_load(key, &binary))
        return false;
    assert_int_equal(binary.size, sizeof code);
    assert_memory_equal(binary.bytes, code, sizeof code);
    free(binary.bytes);
    return true;
}

TEST(every_part_of_the_key_counts) {
    assert_false(is_cached(&KEY));
    store(&KEY);
    assert_true(is_cached(&KEY));
    assert_false(is_cached(&(ew_kernel_key){"other", "options", "driver", "device"}));
    assert_false(is_cached(&(ew_kernel_key){"source", "other", "driver", "device"}));
    assert_false(is_cached(&(ew_kernel_key){"source", "options", "other", "device"}));
    assert_false(is_cached(&(ew_kernel_key){"source", "options", "driver", "other"}));
}

TEST(a_file_cut_anywhere_is_a_miss_and_is_replaced) {
    store(&KEY);
    char *path = only_cached_file();
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    for (off_t size = facts.st_size - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        assert_false(is_cached(&KEY));
    }
    store(&KEY);
    assert_true(is_cached(&KEY));
    free(path);
}

TEST(a_sound_file_of_another_key_is_a_miss) {
    store(&KEY);
    char *path = only_cached_file();
    unlink(path);
    store(&(ew_kernel_key){"sauces", "options", "driver", "device"});
    char *other = only_cached_file();
    assert_int_equal(rename(other, path), 0);
    assert_false(is_cached(&KEY));
    free(path);
    free(other);
}

TEST(an_unwritable_or_disabled_cache_only_misses) {
    static const char *const places[] = {"/dev/null/cache", ""};
    for (int i = 0; i < 2; i++) {
        setenv("EVOWATT_CACHE", places[i], 1);
        store(&KEY);
        assert_false(is_cached(&KEY));
    }
}

static void the_folder_follows_the_xdg_rules(void **state) {
    unsetenv("EVOWATT_CACHE");
    setenv("HOME", "home", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    store(&KEY);
    struct stat facts;
    assert_int_equal(stat("home/.cache/evowatt", &facts), 0);
    assert_int_equal(facts.st_mode & (S_IRWXG | S_IRWXO), 0);
    setenv("XDG_CACHE_HOME", *state, 1);
    assert_false(is_cached(&KEY));
    store(&KEY);
    assert_int_equal(access("evowatt", F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {SANDBOXED(every_part_of_the_key_counts),
                                       SANDBOXED(a_file_cut_anywhere_is_a_miss_and_is_replaced),
                                       SANDBOXED(a_sound_file_of_another_key_is_a_miss),
                                       SANDBOXED(an_unwritable_or_disabled_cache_only_misses),
                                       SANDBOXED(the_folder_follows_the_xdg_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
