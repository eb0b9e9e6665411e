// The checker's side in the runtime. It starts when the first image that was built with --rukh-check meets a running
// runtime, and then observes the whole process.
#pragma once

namespace rukh::check {

/// Does nothing after the first time. A bad setting is reported, and thrown as a status.
void start();

}  // namespace rukh::check
