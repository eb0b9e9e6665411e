// Execution ("green") contexts, which own a part of a device. Each function returns hipErrorNotSupported.
#pragma once

#include <hip/api/base.h>

typedef struct ihipExecutionCtx_t* hipExecutionCtx_t;
typedef struct ihipDevResourceDesc_t* hipDevResourceDesc_t;

typedef enum hipDevResourceType {
  hipDevResourceTypeInvalid = 0,
  hipDevResourceTypeSm = 1,
  hipDevResourceTypeWorkqueueConfig = 1000,
  hipDevResourceTypeWorkqueue = 10000,
} hipDevResourceType;

typedef enum hipDevSmResourceGroup_flags {
  hipDevSmResourceGroupDefault = 0,
  hipDevSmResourceGroupBackfill = 1,
} hipDevSmResourceGroup_flags;

typedef enum hipDevSmResourceSplitByCount_flags {
  hipDevSmResourceSplitIgnoreSmCoscheduling = 1,
  hipDevSmResourceSplitMaxPotentialClusterSize = 2,
} hipDevSmResourceSplitByCount_flags;

typedef enum hipDevWorkqueueConfigScope {
  hipDevWorkqueueConfigScopeDeviceCtx = 0,
  hipDevWorkqueueConfigScopeGreenCtxBalanced = 1,
} hipDevWorkqueueConfigScope;

typedef struct hipDevSmResource {
  unsigned int smCount;
  unsigned int minSmPartitionSize;
  unsigned int smCoscheduledAlignment;
  unsigned int flags;
} hipDevSmResource;

typedef struct hipDevWorkqueueConfigResource {
  int device;
  unsigned int wqConcurrencyLimit;
  hipDevWorkqueueConfigScope sharingScope;
} hipDevWorkqueueConfigResource;

typedef struct hipDevWorkqueueResource {
  unsigned char reserved[40];
} hipDevWorkqueueResource;

typedef struct hipDevResource_st {
  hipDevResourceType type;
  unsigned char _internal_padding[92];
  union {
    hipDevSmResource sm;
    hipDevWorkqueueConfigResource wqConfig;
    hipDevWorkqueueResource wq;
    unsigned char _oversize[40];
  };
  struct hipDevResource_st* nextResource;
} hipDevResource;

typedef struct hipDevSmResourceGroupParams_st {
  unsigned int smCount;
  unsigned int coscheduledSmCount;
  unsigned int preferredCoscheduledSmCount;
  unsigned int flags;
  unsigned int reserved[12];
} hipDevSmResourceGroupParams;

__RUKH_BEGIN_API

hipError_t hipDeviceGetDevResource(hipDevice_t device, hipDevResource* resource, hipDevResourceType type);
hipError_t hipStreamGetDevResource(hipStream_t stream, hipDevResource* resource, hipDevResourceType type);
hipError_t hipDevSmResourceSplitByCount(hipDevResource* groups, unsigned int* count, const hipDevResource* whole,
                                        hipDevResource* rest, unsigned int flags, unsigned int least);
hipError_t hipDevSmResourceSplit(hipDevResource* groups, unsigned int count, const hipDevResource* whole,
                                 hipDevResource* rest, unsigned int flags, hipDevSmResourceGroupParams* params);
hipError_t hipDevResourceGenerateDesc(hipDevResourceDesc_t* descriptor, hipDevResource* resources, unsigned int count);
hipError_t hipGreenCtxCreate(hipExecutionCtx_t* context, hipDevResourceDesc_t descriptor, int device,
                             unsigned int flags);
hipError_t hipDeviceGetExecutionCtx(hipExecutionCtx_t* context, int device);
hipError_t hipExecutionCtxDestroy(hipExecutionCtx_t context);
hipError_t hipExecutionCtxStreamCreate(hipStream_t* stream, hipExecutionCtx_t context, unsigned int flags,
                                       int priority);
hipError_t hipExecutionCtxGetDevResource(hipExecutionCtx_t context, hipDevResource* resource, hipDevResourceType type);
hipError_t hipExecutionCtxGetDevice(int* device, hipExecutionCtx_t context);
hipError_t hipExecutionCtxGetId(hipExecutionCtx_t context, unsigned long long* id);
hipError_t hipExecutionCtxRecordEvent(hipExecutionCtx_t context, hipEvent_t event);
hipError_t hipExecutionCtxWaitEvent(hipExecutionCtx_t context, hipEvent_t event);
hipError_t hipExecutionCtxSynchronize(hipExecutionCtx_t context);

__RUKH_END_API
