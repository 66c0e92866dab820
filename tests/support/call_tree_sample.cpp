#include "tests/support/call_tree_sample.h"

#include <QString>

#include <zlib.h>

namespace toposcope::test {

std::vector<std::size_t> CallTreeSample::getChildren(std::size_t call) const
{
    std::vector<std::size_t> children;
    for (std::size_t child = call + 1, end = getSubtreeEnd(call); child < end; ++child) {
        if (calls[child].parent == static_cast<int>(call))
            children.push_back(child);
    }
    return children;
}

std::size_t CallTreeSample::getSubtreeEnd(std::size_t call) const
{
    std::size_t end = call + 1;
    while (end < calls.size() && calls[end].parent >= static_cast<int>(call))
        ++end;
    return end;
}

double CallTreeSample::getInclusiveSeconds(std::size_t call, std::size_t location) const
{
    double sum = 0;
    for (std::size_t descendant = call, end = getSubtreeEnd(call); descendant < end; ++descendant)
        sum += getExclusiveSeconds(descendant, location);
    return sum;
}

std::vector<SampleLocation> createLocations(RunShape shape)
{
    std::vector<SampleLocation> locations;
    for (std::size_t rank = 0; rank < shape.nodeCount * shape.processesPerNode; ++rank) {
        for (std::size_t thread = 0; thread < shape.threadsPerProcess; ++thread)
            locations.push_back({"cn" + std::to_string(rank / shape.processesPerNode), static_cast<int>(rank),
                                 static_cast<int>(thread)});
    }
    return locations;
}

CallTreeSample createSolverSample(RunShape shape)
{
    using enum SampleCall::Kind;
    CallTreeSample sample;
    sample.calls = {{"main", -1, Work, 10},   {"MPI_Init", 0, Mpi},      {"solve", 0, Work, 40},
                    {"barrier", 2, Barrier},  {"MPI_Allreduce", 2, Mpi}, {"report", 0, Work, 90},
                    {"MPI_Allreduce", 5, Mpi}};
    sample.locations = createLocations(shape);
    sample.getExclusiveSeconds = [lastLocation = sample.locations.size() - 1](std::size_t call,
                                                                              std::size_t location) {
        return call == 2 && location == lastLocation
                   ? 8
                   : std::array{0.125, 1.0, 4.0, 0.5, 2.0, 0.125, 0.25}.at(call);
    };
    return sample;
}

CallTreeSample createRandomCallTree(Random& random, RunShape shape, std::size_t callCount)
{
    CallTreeSample sample;
    sample.locations = createLocations(shape);
    sample.calls = {{"main", -1, SampleCall::Kind::Work, 1}};
    std::vector<int> callStack = {0};
    for (int call = 1; call < static_cast<int>(callCount); ++call) {
        while (callStack.size() > 1 && random.drawUniform() < 0.52)
            callStack.pop_back();
        const std::string number = std::to_string(call);
        if (call % 10 == 0) {
            sample.calls.push_back({"MPI_Call" + number, callStack.back(), SampleCall::Kind::Mpi});
        } else {
            sample.calls.push_back({"void kernel" + number + "(std::vector<double>&)", callStack.back(),
                                    SampleCall::Kind::Work, 10 * call});
            callStack.push_back(call);
        }
    }
    sample.getExclusiveSeconds = [seed = random.drawIndex(1'000'000)](std::size_t call,
                                                                      std::size_t location) {
        const std::uint64_t hash = (seed + call * 1'000'003 + location) * 0x9E3779B97F4A7C15U;
        return static_cast<double>(10'000 * (1 + call % 7) +
                                   ((hash ^ (hash >> 29U)) * 0xBF58476D1CE4E5B9U >> 52U)) /
               1e6;
    };
    return sample;
}

std::string compressGzip(const std::string& bytes)
{
    constexpr int withGzipHeader = MAX_WBITS + 16;
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, withGzipHeader, 8, Z_DEFAULT_STRATEGY);
    std::string input = bytes;
    std::string compressedBytes(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(compressedBytes.data());
    stream.avail_out = static_cast<uInt>(compressedBytes.size());
    deflate(&stream, Z_FINISH);
    compressedBytes.resize(stream.total_out);
    deflateEnd(&stream);
    return compressedBytes;
}

std::string escapeXml(const std::string& text)
{
    return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

} // namespace toposcope::test
