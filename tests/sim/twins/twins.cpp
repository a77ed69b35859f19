// twins parameter|memory|graph COUNT...: launches a loop of so many passes for each count, and prints what ran: o for
// the original, d for its default twin and l for its lean one.
#include "sim.h"

#include <dlfcn.h>
#include <elf.h>
#include <fstream>
#include <list>
#include <string>

static const char source[] = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry work(.param .u64 loaded, .param .u32 count, .param .u64 build) {
    .reg .pred %p; .reg .b32 %left; .reg .b64 %at;
    ld.param.u64 %at, [loaded]; SOURCE;
    TOP: st.volatile.global.u32 [%at+4], %left; sub.u32 %left, %left, 1; setp.ne.u32 %p, %left, 0; @%p bra TOP;
})";

static std::string assemble(const char *ptx) {
    std::ofstream("twin.ptx") << ptx;
    SIM_EXPECT(std::system(PTXAS " -arch sm_90 twin.ptx -o twin.cubin") == 0); // NOLINT(cert-env33-c)
    std::ifstream file("twin.cubin");
    return {std::istreambuf_iterator<char>(file), {}};
}

static ptrdiff_t kernel_site_from_control(const sim_image &image) {
    for (char *at = image.bank; at < image.bank_end; at += sizeof(void *)) {
        const char *text = *reinterpret_cast<char **>(at);
        if (text >= image.texts && text < image.texts_end &&
            reinterpret_cast<const wclk_site_head *>(text)->use != WCLK_SITE_MARKER)
            return at - static_cast<char *>(image.control);
    }
    return 0;
}

// The agent finds a kernel's code by this distance, which the host's linker has chosen otherwise than ptxas.
static void move_control(std::string &cubin, ptrdiff_t distance) {
    const auto *header = reinterpret_cast<Elf64_Ehdr *>(cubin.data());
    const auto *table = reinterpret_cast<Elf64_Shdr *>(&cubin[header->e_shoff]);
    const Elf64_Shdr *symbols = table;
    while (symbols->sh_type != SHT_SYMTAB)
        symbols++;
    const auto find = [&](const std::string &name) {
        auto *symbol = reinterpret_cast<Elf64_Sym *>(&cubin[symbols->sh_offset]);
        while (name != &cubin[table[symbols->sh_link].sh_offset + symbol->st_name])
            symbol++;
        return symbol;
    };
    find("wclk_control")->st_value = (find("_ZZ4workE12wclk_kernel_")->st_value - distance) & 0xffff;
}

static CUmodule compile(const char *ptx) {
    static auto &cubins = *new std::list<std::string>;
    const bool is_twin = std::strstr(ptx, "wclk_control");
    const char *path = !is_twin                             ? BUILDS "ORIGINAL.so"
                       : std::strstr(ptx, "wclk_twin = 0;") ? BUILDS "DEFAULT.so"
                                                            : BUILDS "LEAN.so";
    void *load = dlsym(dlopen(path, RTLD_NOW), "sim_load_kernels");
    SIM_EXPECT(load);
    sim_image image;
    CUmodule module = reinterpret_cast<CUmodule (*)(sim_image *)>(load)(&image);
    if (is_twin) {
        std::string &cubin = cubins.emplace_back(assemble(ptx));
        move_control(cubin, kernel_site_from_control(image));
        sim_set_cubin(module, cubin.data(), cubin.size());
    }
    return module;
}

static void launch_in_graph(CUfunction function, void **parameters) {
    CUstream stream = sim::new_stream(CU_STREAM_DEFAULT);
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    SIM_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    SIM_OK(cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, parameters, nullptr));
    SIM_OK(cuStreamEndCapture(stream, &graph));
    SIM_OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    SIM_OK(cuGraphLaunch(executable, stream));
}

int main(int count, char **arguments) {
    const bool is_from_memory = std::strcmp(arguments[1], "memory") == 0;
    std::string ptx = source;
    ptx.replace(ptx.find("SOURCE"), std::strlen("SOURCE"),
                is_from_memory ? "ld.global.u32 %left, [%at]" : "ld.param.u32 %left, [count]");
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    sim::start();
    sim_set_compiler(compile);
    SIM_OK(cuModuleLoadDataEx(&module, ptx.c_str(), 0, nullptr, nullptr));
    SIM_OK(cuModuleGetFunction(&function, module, "work"));
    for (int i = 2; i < count; i++) {
        const auto passes = static_cast<unsigned>(std::strtoul(arguments[i], nullptr, 10));
        unsigned in_memory = is_from_memory ? passes : 0;
        unsigned as_parameter = passes - in_memory;
        char build = 0;
        const void *addresses[] = {&in_memory, &build};
        void *parameters[] = {(void *)&addresses[0], &as_parameter, (void *)&addresses[1]};
        if (std::strcmp(arguments[1], "graph") == 0)
            launch_in_graph(function, parameters);
        else
            SIM_OK(cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, nullptr, parameters, nullptr));
        sim::synchronize();
        std::this_thread::sleep_for(std::chrono::milliseconds(i == 2 ? 200 : 0)); // for the drain to see it
        (void)std::putchar(build);
    }
    return 0;
}
