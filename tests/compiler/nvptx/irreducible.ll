; RUN: rukh-opt -rukh=avoid-irreducible-loops %s | opt -passes='print<cycles>' -disable-output 2>&1 | FileCheck %s

; CHECK-LABEL: two_entries
; CHECK-NEXT: depth=1: entries({{[^ ]+}}) {{.*}}first
define i32 @two_entries(i1 %skip, i32 %start) {
  br i1 %skip, label %second, label %first
first:
  %a = phi i32 [ %start, %0 ], [ %halved, %second ]
  %less = sub i32 %a, 1
  br label %second
second:
  %b = phi i32 [ %start, %0 ], [ %less, %first ]
  %halved = lshr i32 %b, 1
  switch i32 %halved, label %first [ i32 0, label %end ]
end:
  ret i32 %b
}
