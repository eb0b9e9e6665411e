; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,simplify-waves,keep-only-bodies -width=32 %s \
; RUN:   | FileCheck %s
@tile = external global [256 x i32] #1
declare i32 @__rukh_thread_x() memory(none) speculatable nounwind willreturn
declare i32 @__rukh_shuffle(i32, i32)
declare i64 @__rukh_ballot(i1)
declare void @__rukh_lock_step()
declare void @__rukh_barrier()

; CHECK-LABEL: @position_takes_no_vector.rows32(
; CHECK-NOT: <32 x
; CHECK: ret void
define void @position_takes_no_vector(ptr %p, i32 %bound) #0 {
  %x = call i32 @__rukh_thread_x()
  %inside = icmp ult i32 %x, %bound
  %low = and i32 %x, 1
  %even = icmp eq i32 %low, 0
  %both = and i1 %inside, %even
  %votes = call i64 @__rukh_ballot(i1 %both)
  store i64 %votes, ptr %p
  ret void
}

; CHECK-LABEL: @mask_goes_round_as_bits.rows32(
; CHECK-NOT: phi <32 x i1>
; CHECK: phi i32
; CHECK-NOT: phi <32 x i1>
define void @mask_goes_round_as_bits(ptr %p) #0 {
entry:
  %x = call i32 @__rukh_thread_x()
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %address = getelementptr i32, ptr %p, i32 %i
  %next = load i32, ptr %address
  store i32 0, ptr %address
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @step_in_registers.rows32(
; CHECK: load <32 x i32>
; CHECK-NOT: {{load <32 x i32>|br |store}}
; CHECK: load <1 x i32>
; CHECK-NOT: {{load <32 x i32>|br }}
; CHECK: store <32 x i32>
; CHECK-NEXT: ret void
define void @step_in_registers(ptr %p) #0 {
entry:
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %source = getelementptr i32, ptr %p, i64 %wide
  %mine = load i32, ptr %source
  %own = getelementptr i32, ptr @tile, i64 %wide
  store i32 %mine, ptr %own
  call void @__rukh_lock_step()
  %next = getelementptr i32, ptr %own, i64 1
  %other = load i32, ptr %next
  %greater = icmp sgt i32 %other, %mine
  br i1 %greater, label %keep, label %done
keep:
  call void @__rukh_lock_step()
  store i32 %other, ptr %own
  br label %done
done:
  ret void
}

; CHECK-LABEL: @other_waves_store_at_a_barrier.rows32(
; CHECK: @__rukh_barrier()
; CHECK: load <32 x i32>
define void @other_waves_store_at_a_barrier(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %own = getelementptr i32, ptr @tile, i64 %wide
  store i32 %x, ptr %own
  call void @__rukh_barrier()
  %next = getelementptr i32, ptr %own, i64 1
  %other = load i32, ptr %next
  %target = getelementptr i32, ptr %p, i64 %wide
  store i32 %other, ptr %target
  ret void
}

; CHECK-LABEL: @halves_move_together.rows32(
; CHECK: shufflevector <32 x i64>
; CHECK-NOT: {{trunc|zext}} <32
; CHECK: ret void
define void @halves_move_together(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %address = getelementptr i64, ptr %p, i64 %wide
  %loaded = load i64, ptr %address
  %value = add i64 %loaded, 1
  %partner = and i32 %x, 30
  %low = trunc i64 %value to i32
  %upper = lshr i64 %value, 32
  %high = trunc i64 %upper to i32
  %new_low = call i32 @__rukh_shuffle(i32 %low, i32 %partner)
  %new_high = call i32 @__rukh_shuffle(i32 %high, i32 %partner)
  %first = zext i32 %new_low to i64
  %extended = zext i32 %new_high to i64
  %second = shl i64 %extended, 32
  %moved = or i64 %first, %second
  %sum = add i64 %moved, %loaded
  store i64 %sum, ptr %address
  ret void
}

attributes #0 = { "rukh-kernel" }
attributes #1 = { "rukh-shared" }
