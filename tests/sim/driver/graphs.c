/* Graphs of kernels and of other graphs. Nodes run one after another, each on its function's GPU. A replay has the same
 * grid ids, as on a GPU. */
#include "driver/gpu.h"

#include <stdlib.h>

static CUgraphNode add_node(CUgraph graph) {
    CUgraphNode node = sim_allocate(sizeof *node);
    *(graph->first ? &graph->last->next : &graph->first) = node;
    return graph->last = node;
}

void sim_add_launch(CUgraph graph, const sim_work *launch) {
    CUgraphNode node = add_node(graph);
    node->launch = *launch;
    for (size_t i = 0; i < SIM_PARAMETERS; i++)
        node->arguments[i] = node->launch.grid.arguments.value[i];
}

static void copy_launches(CUgraph to, CUgraph from) {
    for (CUgraphNode node = from->first; node; node = node->next) {
        if (node->child)
            copy_launches(to, node->child);
        else
            sim_add_launch(to, &node->launch);
    }
}

static CUgraph flatten(CUgraph graph) {
    CUgraph flat = sim_allocate(sizeof *flat);
    copy_launches(flat, graph);
    return flat;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned int flags) {
    (void)flags;
    *phGraph = sim_allocate(sizeof **phGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
    for (CUgraphNode node = hGraph->first, next = NULL; node; node = next) {
        next = node->next;
        if (node->child)
            (void)cuGraphDestroy(node->child);
        free(node);
    }
    free(hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                                  size_t numDependencies, CUgraph childGraph) {
    (void)dependencies;
    (void)numDependencies;
    *phGraphNode = add_node(hGraph);
    (*phGraphNode)->child = flatten(childGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes) {
    size_t count = 0;
    for (CUgraphNode node = hGraph->first; node && (!nodes || count < *numNodes); node = node->next, count++)
        if (nodes)
            nodes[count] = node;
    *numNodes = count;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type) {
    *type = hNode->child ? CU_GRAPH_NODE_TYPE_GRAPH : CU_GRAPH_NODE_TYPE_KERNEL;
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph *phGraph) {
    *phGraph = hNode->child;
    return hNode->child ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS *nodeParams) {
    const sim_grid *grid = &hNode->launch.grid;
    SIM_LOCK();
    if (hNode->child || !grid->function->module)
        return CUDA_ERROR_INVALID_VALUE;
    *nodeParams = (CUDA_KERNEL_NODE_PARAMS){.func = grid->function,
                                            .gridDimX = grid->grid_size.x,
                                            .gridDimY = grid->grid_size.y,
                                            .gridDimZ = grid->grid_size.z,
                                            .blockDimX = grid->block_size.x,
                                            .blockDimY = grid->block_size.y,
                                            .blockDimZ = grid->block_size.z,
                                            .kernelParams = hNode->arguments,
                                            .ctx = grid->function->module->context};
    return CUDA_SUCCESS;
}

/* An executable graph is a flat copy. */
static CUresult instantiate(CUgraphExec *executable, CUgraph graph) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    CUgraph flat = flatten(graph);
    for (CUgraphNode node = flat->first; node; node = node->next)
        if (node->launch.grid.function->module)
            node->launch.grid.id = ++node->launch.grid.function->module->context->latest_grid_id;
    *executable = (CUgraphExec)flat;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
    SIM_RETURN_HOOKED(cuGraphInstantiateWithFlags, instantiate(phGraphExec, hGraph), phGraphExec, hGraph, flags);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
    SIM_RETURN_HOOKED(cuGraphExecDestroy, cuGraphDestroy((CUgraph)hGraphExec), hGraphExec);
}

static void await_last_launch(sim_work *work) {
    while (!sim_is_done(work->awaited_number))
        sim_wait();
}

/* A launch follows the executable's last one, in whichever stream that was. */
static CUresult replay(CUgraph graph, CUstream stream, uint32_t correlation_id) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    SIM_TRY(sim_refuse_capture(stream));
    if (!sim_is_done(graph->last_work))
        (void)sim_enqueue(stream, &(sim_work){.run = await_last_launch, .awaited_number = graph->last_work});
    for (CUgraphNode node = graph->first; node; node = node->next) {
        if (!node->launch.grid.function->module)
            return CUDA_ERROR_INVALID_HANDLE;
        node->launch.grid.correlation_id = correlation_id;
        graph->last_work = sim_enqueue(stream, &node->launch);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
    SIM_RETURN_HOOKED(cuGraphLaunch, replay((CUgraph)hGraphExec, hStream, call.data.correlationId), hGraphExec,
                      hStream);
}
