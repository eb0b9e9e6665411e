// The checker's side in the runtime. Once started, it observes the whole process.
#pragma once

namespace rukh::check {

/// Does nothing after the first time. A bad setting is reported, and thrown as a status.
void start();

}  // namespace rukh::check
