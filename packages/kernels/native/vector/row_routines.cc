#include "row_routines.h"

#include "formats.h"
#include "row_panels.h"

HWY_BEFORE_NAMESPACE();
namespace tensorport::kernels::TENSORPORT_SET {

void multiplyFloatRow(const RowProduct& product) { multiplyRowPanels<Float32>(product); }

void multiplyIntegerRow(const RowProduct& product) { multiplyRowPanels<Int8Pairs>(product); }

}  // namespace tensorport::kernels::TENSORPORT_SET
HWY_AFTER_NAMESPACE();
