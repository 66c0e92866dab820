#include "core/io/pipe.h"

#include "core/io/native_path.h"
#include "core/io/read_error.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace toposcope {

Pipe::Pipe(Progress& progress, const QString& path)
    : m_progress(progress),
      m_descriptor(path.isEmpty() ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(encodeNativePath(path).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))
{
    if (m_descriptor < 0)
        throw ReadError(qt_error_string(errno));
    open(ReadOnly | Unbuffered);
}

Pipe::~Pipe()
{
    ::close(m_descriptor);
}

qint64 Pipe::readData(char* data, qint64 maxSize)
{
    constexpr int pollTimeoutMs = 100;
    // Fills the request, so that a short read means the end, as it does for a file.
    qint64 totalBytes = 0;
    while (totalBytes < maxSize && !m_hasEnded) {
        if (m_progress.isCanceled())
            return -1;
        pollfd pollRequest{m_descriptor, POLLIN, 0};
        if (poll(&pollRequest, 1, pollTimeoutMs) <= 0)
            continue;
        const qint64 bytes =
            ::read(m_descriptor, data + totalBytes, static_cast<std::size_t>(maxSize - totalBytes));
        if (bytes < 0 && errno != EAGAIN && errno != EINTR) {
            setErrorString(qt_error_string(errno));
            return -1;
        }
        m_hasEnded = bytes == 0;
        totalBytes += std::max<qint64>(0, bytes);
    }
    return totalBytes;
}

} // namespace toposcope
