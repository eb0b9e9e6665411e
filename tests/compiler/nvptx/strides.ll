; RUN: rukh-opt -rukh=separate-strides,merge-ptx-accesses %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @one_index_into_elements_of_two_sizes
; CHECK: getelementptr inbounds i32, ptr %in
; CHECK: getelementptr inbounds i8, ptr %in
; CHECK-COUNT-2: load i32
define i32 @one_index_into_elements_of_two_sizes(ptr %in, i32 %i) {
  %wide = zext i32 %i to i64
  %word = getelementptr inbounds i32, ptr %in, i64 %wide
  %record = getelementptr inbounds [4 x i32], ptr %in, i64 %wide
  %a = load i32, ptr %word
  %b = load i32, ptr %record
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @neighbours_are_still_merged
; CHECK: load <2 x i32>
define i32 @neighbours_are_still_merged(ptr %in, i32 %i) {
  %next = add nsw i32 %i, 1
  %wide = sext i32 %i to i64
  %wide_next = sext i32 %next to i64
  %first = getelementptr inbounds i32, ptr %in, i64 %wide
  %second = getelementptr inbounds i32, ptr %in, i64 %wide_next
  %a = load i32, ptr %first, align 8
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}
