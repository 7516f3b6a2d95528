// holdfast fetches and pushes through the git program. These definitions keep the linker from taking
// libgit2's own transports, and with them TLS, SSH and Kerberos, which has no static form. They are all that
// libgit2 1.5 refers to in those files; with a version that refers to more, the link fails.
#include <git2/errors.h>

namespace {

int refuse_network() {
  git_error_set_str(GIT_ERROR_NET, "this build of libgit2 has no network transports");
  return GIT_ERROR;
}

}  // namespace

extern "C" {

bool expect_continue asm("git_http__expect_continue") = false;

int git_mbedtls_stream_global_init() { return GIT_OK; }
int git_transport_ssh_global_init() { return GIT_OK; }

int set_certificate_location(const char*, const char*) asm("git_mbedtls__set_cert_location");
int set_certificate_location(const char*, const char*) { return refuse_network(); }

int git_smart_subtransport_git(void*, void*, void*) { return refuse_network(); }
int git_smart_subtransport_http(void*, void*, void*) { return refuse_network(); }
int git_smart_subtransport_ssh(void*, void*, void*) { return refuse_network(); }
}
