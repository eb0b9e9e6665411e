// When the checker starts: as soon as an image that was built with --rukh-check meets a running runtime. And what
// happens if RUKH_CHECK asks for checks that no kernel can give.
#pragma once

namespace rukh::check {

/// At exit. Fails the process, if checks were asked for and only unchecked kernels ran.
void require_some_checked();

}  // namespace rukh::check
