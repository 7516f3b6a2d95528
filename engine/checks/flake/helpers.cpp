// What holdfast loads into the runners that cannot shuffle by themselves. The build quotes each file of
// helpers/.
#include <holdfast/checks/flake/presets.hpp>

namespace holdfast::checks::flake {

Helper pytest_plugin() {
  return {
      "holdfast_pytest.py",
#include <quoted/holdfast_pytest.py.inc>
  };
}

Helper node_preload() {
  return {
      "holdfast_node.cjs",
#include <quoted/holdfast_node.cjs.inc>
  };
}

}  // namespace holdfast::checks::flake
