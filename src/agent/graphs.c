#include "agent/graphs.h"

#include "agent/binned_launches.h"

static const agent_graph_marks unknown = {WCLK_MAYBE_MARKED, 0, NULL, true, 0};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wclk_map number_of_executable; /* the driver uses handles again, so these stay few */
static WCLK_ARRAY(agent_graph_marks) known;
static atomic_bool has_device_launches;

wclk_marking agent_graph_attach_node(const CUDA_KERNEL_NODE_PARAMS *node, CUcontext current, agent_context **context) {
    *context = agent_context_of(node->ctx ? node->ctx : current);
    if (!*context || (!node->func && !node->kern))
        return WCLK_UNMARKED;
    agent_context_prepare(*context);
    const wclk_block_size block = {node->blockDimX * node->blockDimY * node->blockDimZ, node->sharedMemBytes};
    return agent_context_attach(*context, node->func ? node->func : (CUfunction)node->kern, block);
}

typedef struct walk {
    CUcontext current;
    agent_launchable executable;
    agent_graph_marks marks;
    bool is_partly_unknown;
} walk;

static void note_in_graph(agent_context *context, CUfunction function) {
    wclk_context *recorder = context->recorder;
    wclk_driver_guard guard;
    if (!recorder || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return;
    wclk_context_note_in_graph(recorder, function);
    wclk_driver_leave(&guard);
}

static void add_kernel(walk *w, CUgraphNode node) {
    CUDA_KERNEL_NODE_PARAMS parameters = {0};
    agent_context *context = NULL;
    w->is_partly_unknown |= wclk_cu.cuGraphKernelNodeGetParams(node, &parameters) != CUDA_SUCCESS;
    const wclk_marking marking = agent_graph_attach_node(&parameters, w->current, &context);
    if (marking == WCLK_UNMARKED)
        return;
    CUfunction function = parameters.func ? parameters.func : (CUfunction)parameters.kern;
    if (marking >= WCLK_MAYBE_MARKED)
        note_in_graph(context, function);
    w->is_partly_unknown |= agent_binned_add_node(w->executable, (agent_launchable){context, function}) != WCLK_OK;
    w->marks.only_context = w->marks.marking == WCLK_UNMARKED || w->marks.only_context == context ? context : NULL;
    w->marks.marking = marking > w->marks.marking ? marking : w->marks.marking;
    w->marks.marked_kernels += marking == WCLK_MARKED;
}

static void add_graph(walk *w, CUgraph graph) { /* NOLINT(misc-no-recursion): as deep as the program nests graphs */
    enum { CONDITIONAL = 13 };                  /* older toolkits have no name for it */
    size_t count = 0;
    CUgraphNode *nodes = wclk_cu.cuGraphGetNodes(graph, NULL, &count) == CUDA_SUCCESS
                             ? (CUgraphNode *)calloc(count + 1, sizeof(CUgraphNode))
                             : NULL;
    if (!nodes || (count > 0 && wclk_cu.cuGraphGetNodes(graph, nodes, &count) != CUDA_SUCCESS)) {
        w->is_partly_unknown = true;
        count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child = NULL;
        if (wclk_cu.cuGraphNodeGetType(nodes[i], &type) != CUDA_SUCCESS || (int)type == CONDITIONAL)
            w->is_partly_unknown = true;
        else if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            add_kernel(w, nodes[i]);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 wclk_cu.cuGraphChildGraphNodeGetGraph(nodes[i], &child) == CUDA_SUCCESS)
            add_graph(w, child);
    }
    free((void *)nodes);
}

static void remember(CUgraphExec executable, agent_graph_marks marks) {
    const uintptr_t key = (uintptr_t)executable;
    uint32_t number = 0;
    (void)pthread_mutex_lock(&lock);
    if (wclk_map_get(&number_of_executable, &key, sizeof key, &number))
        known.items[number] = marks;
    else if (WCLK_PUSH(known, marks) == WCLK_OK)
        (void)wclk_map_put(&number_of_executable, &key, sizeof key, (uint32_t)known.count - 1);
    (void)pthread_mutex_unlock(&lock);
}

void agent_graph_walk(CUgraphExec executable, CUgraph graph, CUcontext current) {
    static _Atomic uint64_t serials;
    const uint64_t serial = agent_graph_marks_of(executable).serial;
    walk w = {.current = current, .executable.handle = executable, .marks.serial = serial != 0 ? serial : ++serials};
    agent_binned_forget(w.executable);
    add_graph(&w, graph);
    remember(executable, w.is_partly_unknown ? unknown : w.marks);
}

void agent_graph_allow_device_launch(CUgraphExec executable) {
    if (agent_graph_marks_of(executable).marking != WCLK_UNMARKED)
        has_device_launches = true;
}

void agent_graph_forget(CUgraphExec executable) {
    remember(executable, unknown);
}

void agent_graphs_forget_all(void) {
    (void)pthread_mutex_lock(&lock);
    wclk_map_free(&number_of_executable);
    known.count = 0;
    (void)pthread_mutex_unlock(&lock);
}

agent_graph_marks agent_graph_marks_of(CUgraphExec executable) {
    const uintptr_t key = (uintptr_t)executable;
    uint32_t number = 0;
    (void)pthread_mutex_lock(&lock);
    const agent_graph_marks marks =
        wclk_map_get(&number_of_executable, &key, sizeof key, &number) && !has_device_launches ? known.items[number]
                                                                                               : unknown;
    (void)pthread_mutex_unlock(&lock);
    return marks;
}
