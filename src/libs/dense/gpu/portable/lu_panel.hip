// The portable tier's LU of panels.
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/lu_panel.hpp"

namespace rukh::linalg::gpu {

RUKH_PROVIDE(panel_width);
RUKH_PROVIDE(factor_panel);

}  // namespace rukh::linalg::gpu
